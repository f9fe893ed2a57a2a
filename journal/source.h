#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "journal/contact.h"
#include "journal/excerpt.h"
#include "kube/http/http_client.h"

namespace berth::journal {

// Another replica's journal. A failure has a code if that replica answered.
class Source {
 public:
  // Connects to nothing yet, and later only to the process that `contact` is of.
  static Result<Source> At(const std::string& host, const Contact& contact);

  kube::Task<Result<std::vector<Period>>> Periods();
  kube::Task<Result<Excerpt>> ExcerptFrom(Bookmark bookmark);

 private:
  Source(std::unique_ptr<kube::HttpClient> http, std::string key)
      : http_(std::move(http)), key_(std::move(key)) {}
  kube::Task<Result<std::string>> Ask(std::optional<Bookmark> bookmark);

  std::unique_ptr<kube::HttpClient> http_;
  std::string key_;
};

}  // namespace berth::journal
