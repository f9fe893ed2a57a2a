#include "e2e/lab/scratch.h"

#include <fcntl.h>

#include <cstdlib>
#include <fstream>

#include <sys/file.h>

namespace berth::lab {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kScratchPrefix = "berth-lab-";
constexpr std::string_view kInUseMarker = ".locked";

// A container's /dev/shm is often too small for etcd's log.
fs::path ScratchRoot() {
  constexpr uintmax_t kRoomNeeded = uintmax_t{2} << 30;
  std::error_code error;
  const fs::space_info memory = fs::space("/dev/shm", error);
  return !error && memory.available >= kRoomNeeded ? "/dev/shm" : fs::temp_directory_path();
}

Descriptor OpenFolder(const fs::path& folder) {
  return Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

// A folder gets its marker only after its lock, so one that has the marker but no lock is
// abandoned.
void RemoveAbandoned(const fs::path& root) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(root, ignored)) {
    if (!entry.path().filename().string().starts_with(kScratchPrefix)) continue;
    if (!fs::exists(entry.path() / kInUseMarker, ignored)) continue;
    const Descriptor folder = OpenFolder(entry.path());
    if (folder && flock(folder.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry, ignored);
  }
}

}  // namespace

Result<std::unique_ptr<Scratch>> Scratch::Create() {
  const fs::path root = ScratchRoot();
  RemoveAbandoned(root);
  std::string path = root / fmt::format("{}XXXXXX", kScratchPrefix);
  if (mkdtemp(path.data()) == nullptr) return Fail("cannot create {}: {}", path, LastSystemError());
  Descriptor lock = OpenFolder(path);
  if (!lock || flock(lock.get(), LOCK_EX) != 0) {
    return Fail("cannot lock {}: {}", path, LastSystemError());
  }
  std::unique_ptr<Scratch> scratch(new Scratch(path, std::move(lock)));
  if (const auto marked = scratch->Write(kInUseMarker, ""); !marked) return Fail(marked.error());
  return scratch;
}

Scratch::Scratch(fs::path path, Descriptor lock) : path_(std::move(path)), lock_(std::move(lock)) {}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Result<fs::path> Scratch::Write(std::string_view name, std::string_view content) const {
  fs::path path = path_ / name;
  std::ofstream file(path, std::ios::binary);
  file << content << std::flush;
  if (!file) return Fail("cannot write {}: {}", path.string(), LastSystemError());
  return path;
}

}  // namespace berth::lab
