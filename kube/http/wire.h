#pragma once

// HTTP/1.1 messages to and from bytes.

#include <string>
#include <string_view>

#include "base/result.h"
#include "kube/http/byte_source.h"
#include "kube/http/http_client.h"
#include "kube/http/message.h"

namespace berth::kube {

// Fails if a header's value holds a control character, which could start another header.
Result<std::string> FormatRequest(const HttpRequest& request, const Url& base);
std::string FormatResponse(const HttpResponse& response, bool keep_alive);

// The answer that agrees to another protocol, which the headers name.
std::string FormatSwitch(const HttpHeaders& headers);

// A response of text that comes in chunks, of which an empty one is the last.
inline constexpr const char* kStreamHead =
    "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n"
    "Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n";
std::string FormatChunk(std::string_view text);

// A failure's code is the status to answer with, or 0 if there is nobody to answer.
Task<Result<Received<HttpRequest>>> ReadRequest(ByteSource* source, size_t max_body_bytes);

// The timeout in `limits` is the caller's to keep.
Task<Result<Received<HttpResponse>>> ReadResponse(ByteSource* source, HttpLimits limits,
                                                  LineHandler on_line);

// The answer to a request for another protocol. After a 101, what is left in `source` is of that.
Task<Result<Received<HttpResponse>>> ReadUpgradeResponse(ByteSource* source, HttpLimits limits);

// The status of a proxy's answer to CONNECT.
Task<Result<int>> ReadTunnelStatus(ByteSource* source);

}  // namespace berth::kube
