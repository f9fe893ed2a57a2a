#include "controllers/virtual_kubelet/remote.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "kube/http/testing.h"

namespace berth::virtual_kubelet {
namespace {

// A peer that has twins without end.
class EndlessPeer : public testing::Test {
 protected:
  static constexpr size_t kRoom = 1 << 20;

  EndlessPeer() {
    tasks_.Spawn(server_->Run());
    remote_->twins().LimitMemory(kRoom, MemoryOf);
  }

  std::string NewTwin() {
    return fmt::format(R"({{"metadata": {{"name": "twin-{}"}}, "status": {{"message": "{}"}}}})",
                       ++twins_made_, std::string(kRoom / 10, 'x'));
  }

  std::string Additions(int count) {
    std::string events;
    while (count-- > 0) events += R"({"type": "ADDED", "object": )" + NewTwin() + "}\n";
    return events;
  }

  void FollowUntilListsBegun(int count) {
    tasks_.Spawn(Remote::Run(remote_));
    for (int i = 0; i < 6000 && lists_begun_ < count; ++i) {
      loop_.Run(kube::Sleep(std::chrono::milliseconds(10)));
    }
    ASSERT_EQ(lists_begun_, count);
  }

  kube::HttpResponse Answer(const kube::HttpRequest& request) {
    const auto has = [&](const char* it) { return request.target.find(it) != std::string::npos; };
    if (!has("/pods")) return {.status = kube::kForbidden};
    if (has("watch=true")) return {.body = watch_()};
    if (!has("continue=")) ++lists_begun_;
    return {.body = page_()};
  }

  std::function<std::string()> page_ = [] { return R"({"metadata": {"resourceVersion": "1"}})"; };
  std::function<std::string()> watch_ = [] { return ""; };
  int twins_made_ = 0;
  int lists_begun_ = 0;
  kube::Loop loop_;
  std::unique_ptr<kube::HttpServer> server_ =
      kube::HttpServer::Listen(loop_, {.address = {"127.0.0.1", 0}},
                               std::bind_front(&EndlessPeer::Answer, this))
          .value();
  std::shared_ptr<kube::Client> client_ =
      kube::Client::For(
          {.endpoint = {kube::LoopbackUrl(false, server_->address().port)}, .max_list_items = 5000})
          .value();
  std::shared_ptr<Remote> remote_ = std::make_shared<Remote>(loop_, client_, "here");
  kube::TaskGroup tasks_{loop_};
};

TEST_F(EndlessPeer, AListOfEmptyPagesIsGivenUp) {
  page_ = [] { return R"({"metadata": {"continue": "more"}, "items": []})"; };
  EXPECT_EQ(loop_.Run(client_->List(Twin::kKind, nullptr)),
            Fail("the list goes on past 5000 objects"));
}

TEST_F(EndlessPeer, AListThatOutgrowsItsMemoryIsNotTakenForTheWhole) {
  page_ = [this] {
    std::vector<std::string> twins(11);
    std::ranges::generate(twins, [this] { return NewTwin(); });
    return R"({"metadata": {"resourceVersion": "1"}, "items": [)" + Join(twins, ",") + "]}";
  };
  FollowUntilListsBegun(2);
  EXPECT_FALSE(remote_->twins().Synced());
}

TEST_F(EndlessPeer, AWatchThatOutgrowsItsMemoryIsEnded) {
  size_t most_held = 0;
  remote_->twins().OnChange([&](const TwinPtr&, const TwinPtr&) {
    most_held = std::max(most_held, remote_->twins().objects().size());
  });
  watch_ = [this] { return Additions(20); };
  FollowUntilListsBegun(2);
  EXPECT_EQ(most_held, 9);
}

TEST(Twin, OneWithAbsurdlyManyEntriesKeepsOnlyItsName) {
  codec::Document document;
  const std::string json =
      fmt::format(R"({{"metadata": {{"name": "a"}}, "status": {{"conditions": [{}]}}}})",
                  Join(std::vector<std::string>(10'001, "{}"), ","));
  const Twin twin = codec::Decode<Twin>(document.Parse(json).value());
  EXPECT_EQ(twin.meta.name, "a");
  EXPECT_THAT(twin.status.conditions, testing::IsEmpty());
  EXPECT_THAT(twin.status.message, testing::HasSubstr("too large"));
}

}  // namespace
}  // namespace berth::virtual_kubelet
