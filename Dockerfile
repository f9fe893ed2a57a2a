# `make image` makes the same image without Docker.

FROM debian:12 AS build
WORKDIR /src
COPY hack/install-deps.sh hack/
RUN hack/install-deps.sh build
COPY . .
RUN make build && hack/stage-image.sh build/berth /image

FROM scratch
COPY --from=build /image /
ENV PATH=/usr/bin
USER 65532:65532
ENTRYPOINT ["berth"]
