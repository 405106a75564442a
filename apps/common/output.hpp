// Files that a program writes itself, and the check that it will be able to.
#pragma once

#include <fstream>
#include <string>
#include <string_view>

namespace halcone::apps {

/// Throws FileError unless a file can be put at `path`. Changes nothing there.
void require_writable(const std::string& path);

/// Whether two paths lead to one file, which need not exist yet.
bool same_file(const std::string& first, const std::string& second);

/// A text file that grows as the work goes on, so that a killed run leaves what it had. Throws FileError.
class GrowingFile {
 public:
  explicit GrowingFile(std::string path);
  void append(std::string_view text);

 private:
  std::string path_;
  std::ofstream stream_;
};

}  // namespace halcone::apps
