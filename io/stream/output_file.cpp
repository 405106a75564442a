#include "io/stream/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <random>

#include "io/fault.hpp"

namespace halcone::io {
namespace {

namespace fs = std::filesystem;

/// Standard output or standard error, if it is this very file; otherwise −1.
int standard_stream_of(const struct stat& file) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat status {};
    if (fstat(stream, &status) == 0 && status.st_dev == file.st_dev && status.st_ino == file.st_ino) {
      return stream;
    }
  }
  return -1;
}

/// Where a chain of symbolic links ends, whether or not a file is there yet.
fs::path follow_links(fs::path path) {
  for (std::error_code not_a_link;;) {
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / next;
  }
}

}  // namespace

OutputFile::OutputFile(const std::string& path) {
  struct stat existing {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) fail_system("write it");

  if (const int stream = exists ? standard_stream_of(existing) : -1; stream >= 0) {
    descriptor_ = Descriptor(fcntl(stream, F_DUPFD_CLOEXEC, 0));  // shares the stream's position
  } else if (exists && (!S_ISREG(existing.st_mode) || existing.st_nlink == 0)) {
    descriptor_ = Descriptor(open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  } else if (!exists || access(path.c_str(), W_OK) == 0) {
    target_ = follow_links(path);
    std::random_device random;
    temporary_ = target_.parent_path() / fmt::format(".halcone-{:08x}{:08x}.tmp", random(), random());
    descriptor_ = Descriptor(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (exists && descriptor_.is_open()) fchmod(descriptor_.get(), existing.st_mode & 0777);
  }
  if (!descriptor_.is_open()) fail_system("write it");
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_system("write it");
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  const bool replacing = !temporary_.empty();
  if ((replacing && fsync(descriptor_.get()) != 0) || !descriptor_.close()) fail_system("write it");
  if (!replacing) return;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_system("replace it");
  temporary_.clear();

  // Makes the new name survive a power cut. Not every file system can, and the data are whole either way.
  const Descriptor folder(open((target_.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.is_open()) fsync(folder.get());
}

}  // namespace halcone::io
