#include "cli/logging.h"

#include <nlohmann/json.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "api/codec/meta.h"
#include "api/time.h"
#include "base/text.h"

namespace berth::cli {
namespace {

class LineFormatter : public spdlog::formatter {
 public:
  explicit LineFormatter(bool json) : json_(json) {}

  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& out) override {
    const std::string time = api::FormatMicroTime(std::chrono::floor<Duration>(entry.time));
    const std::string level = fmt::to_string(spdlog::level::to_string_view(entry.level));
    const std::string_view message(entry.payload.data(), entry.payload.size());
    out.append(json_ ? codec::Dump({{"time", time}, {"level", level}, {"message", message}}) + "\n"
                     : fmt::format("{} {} {}\n", time, level, Printable(message)));
  }

  std::unique_ptr<formatter> clone() const override {
    return std::make_unique<LineFormatter>(json_);
  }

 private:
  bool json_;
};

}  // namespace

void StartLogging(const LogOptions& options) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("berth"));
  spdlog::set_formatter(std::make_unique<LineFormatter>(options.format == "json"));
  spdlog::set_level(spdlog::level::from_str(options.level));
}

}  // namespace berth::cli
