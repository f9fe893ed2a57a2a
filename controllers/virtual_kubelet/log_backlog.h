#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace berth::virtual_kubelet {

// The part of a log that has come from the peer and that its reader has yet to get.
class LogBacklog {
 public:
  // `of_all` is the sum of all backlogs, which this keeps up to date.
  explicit LogBacklog(size_t& of_all) : of_all_(of_all) {}
  ~LogBacklog() { of_all_ -= waiting_.size() + being_sent_; }
  LogBacklog(const LogBacklog&) = delete;
  LogBacklog& operator=(const LogBacklog&) = delete;

  bool empty() const { return waiting_.empty(); }

  // False if the reader is now so far behind that it must be cut off.
  bool Add(std::string_view bytes) {
    waiting_ += bytes;
    of_all_ += bytes.size();
    return waiting_.size() <= (of_all_ <= kMostOfAll ? kMostOfOne : kMostOfOneWhenShort);
  }

  // What is taken counts until the next call, by when it has been sent.
  std::string Take() {
    of_all_ -= std::exchange(being_sent_, waiting_.size());
    return std::exchange(waiting_, {});
  }

 private:
  static constexpr size_t kMostOfOne = 32 << 20;  // More than a kubelet keeps of one container.
  static constexpr size_t kMostOfAll = 128 << 20;
  static constexpr size_t kMostOfOneWhenShort = 256 << 10;

  size_t& of_all_;
  std::string waiting_;
  size_t being_sent_ = 0;
};

}  // namespace berth::virtual_kubelet
