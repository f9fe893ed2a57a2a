#pragma once

#include <map>
#include <string>
#include <vector>

#include "kube/client/client.h"
#include "kube/http/x509.h"

namespace berth::virtual_kubelet {

struct Caller {
  std::string user;
  std::string uid;
  std::vector<std::string> groups;
  std::map<std::string, std::vector<std::string>> extra;

  // Of a certificate from the cluster's client authority.
  static Caller Named(kube::Subject subject);
};

// Asks the cluster who the kubelet endpoint's callers are, and what they may do. A failure's code
// and message are for the caller.
class AccessReviewer {
 public:
  explicit AccessReviewer(kube::Client& client) : client_(client) {}

  kube::Task<Result<Caller>> Authenticate(std::string token);

  // Whether `caller` may do `verb` to a subresource of the node, or of all if `node` is empty.
  kube::Task<Result<>> Authorize(Caller caller, std::string verb, std::string subresource,
                                 std::string node);

 private:
  struct KnownToken {
    Caller caller;
    Time until;
  };

  kube::Client& client_;
  std::map<std::string, KnownToken> known_tokens_;
  int token_reviews_ = 0;  // In flight.
};

}  // namespace berth::virtual_kubelet
