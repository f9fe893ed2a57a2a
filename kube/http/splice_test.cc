#include "kube/http/splice.h"

#include <gmock/gmock.h>

#include "kube/http/testing.h"

namespace berth::kube {
namespace {

// A reader and a writer, each with a TLS connection to a splice.
class Spliced : public testing::Test {
 protected:
  static constexpr Duration kLong = std::chrono::minutes(2);
  static constexpr size_t kPiece = 64 << 10;
  static constexpr size_t kMoreThanSocketsHold = 64 << 20;

  void Start(SpliceLimits limits) {
    auto to_reader = Connect(reader_);
    auto to_writer = Connect(writer_);
    tasks_.Spawn(SpliceAndClose(std::move(to_reader), std::move(to_writer), limits));
  }

  Task<> WriteAndEnd(size_t size) {
    for (; written_ < size; written_ += kPiece) {
      const Result<> sent = co_await writer_->Write(std::string(kPiece, 'x'));
      if (!sent) break;
    }
    co_await writer_->FinishWriting();
    writer_ended_.Notify();
  }

  // It pings as it goes, as kubectl does, which a socket that has been closed answers with a reset.
  Task<size_t> ReadToTheEnd() {
    size_t received = 0;
    for (Result<bool> more = true; more.value_or(false); more = co_await reader_->Read()) {
      received += std::exchange(reader_->input(), {}).size();
      co_await reader_->Write(".");
      co_await Yield();
    }
    co_return received;
  }

  Task<> RunUntilTheWriterIsStuck() {
    for (int idle_turns = 0; idle_turns < 1000; ++idle_turns) {
      const size_t before = written_;
      co_await Yield();
      if (written_ != before) idle_turns = 0;
    }
  }

  Loop loop_;
  std::unique_ptr<Connection> reader_;
  std::unique_ptr<Connection> writer_;
  size_t written_ = 0;
  Signal writer_ended_;
  Signal splice_ended_;

 private:
  std::unique_ptr<Connection> Connect(std::unique_ptr<Connection>& client) {
    client = loop_.Run(Connection::Dial({"127.0.0.1", listener_->port()}, nullptr, kLong)).value();
    std::unique_ptr<Connection> server = loop_.Run(listener_->Accept()).value();
    TaskGroup handshakes(loop_);
    handshakes.Spawn(Secure(server.get(), TlsContext::ForServer(certificate_).value()));
    handshakes.Spawn(Secure(client.get(), TlsContext::ForClient("", false, {}).value()));
    loop_.Run(handshakes.Join());
    return server;
  }

  static Task<> Secure(Connection* connection, std::shared_ptr<TlsContext> context) {
    const Result<> secured = co_await connection->StartTls(context, "127.0.0.1");
    EXPECT_EQ(ErrorOf(secured), "no error");
  }

  Task<> SpliceAndClose(std::unique_ptr<Connection> one, std::unique_ptr<Connection> other,
                        SpliceLimits limits) {
    co_await Splice(&loop_, one.get(), other.get(), limits);
    one.reset();
    other.reset();
    splice_ended_.Notify();
  }

  const KeyPair certificate_ = CreateAuthority(ValidToday("splice")).value();
  std::unique_ptr<Listener> listener_ = Listener::Open(loop_, {"127.0.0.1", 0}).value();

 protected:
  TaskGroup tasks_{loop_};
};

TEST_F(Spliced, ASlowReaderHoldsBackTheWriterAndStillGetsAllThatItWrote) {
  Start({});
  tasks_.Spawn(WriteAndEnd(kMoreThanSocketsHold));
  loop_.Run(RunUntilTheWriterIsStuck());
  EXPECT_GT(written_, 0);
  EXPECT_LT(written_, kMoreThanSocketsHold);
  EXPECT_EQ(loop_.Run(ReadToTheEnd()), kMoreThanSocketsHold);
}

TEST_F(Spliced, AReaderThatBeginsOnlyAfterTheWriterHasEndedLosesNothing) {
  constexpr size_t kFitsInTheSockets = 4 * kPiece;
  Start({.linger = Duration::zero()});
  tasks_.Spawn(WriteAndEnd(kFitsInTheSockets));
  loop_.Run(RunUntilTheWriterIsStuck());
  EXPECT_EQ(loop_.Run(ReadToTheEnd()), kFitsInTheSockets);
}

TEST_F(Spliced, ItEndsAsSoonAsBothSidesHave) {
  Start({.linger = std::chrono::hours(1)});
  reader_.reset();
  Result<bool> more = true;
  while (more == true) more = loop_.Run(writer_->Read());
  EXPECT_EQ(ErrorOf(more), "no error") << "the writer is told of the end";
  writer_.reset();
  EXPECT_TRUE(loop_.Run(splice_ended_.WaitFor(kLong)));
}

TEST_F(Spliced, ASideThatWritesOnAfterTheOtherHasGoneIsCutOff) {
  Start({.linger = std::chrono::milliseconds(10)});
  writer_->ExpireAfter(std::chrono::hours(1));
  tasks_.Spawn(WriteAndEnd(SIZE_MAX));
  reader_.reset();
  EXPECT_TRUE(loop_.Run(splice_ended_.WaitFor(kLong)));
  EXPECT_TRUE(loop_.Run(writer_ended_.WaitFor(kLong)));
}

TEST_F(Spliced, SilencePastTheIdleLimitEndsIt) {
  Start({.idle = std::chrono::milliseconds(10), .linger = std::chrono::hours(1)});
  EXPECT_TRUE(loop_.Run(splice_ended_.WaitFor(kLong / 2)));
}

}  // namespace
}  // namespace berth::kube
