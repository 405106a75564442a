#pragma once

#include <stdexcept>

namespace halcone {

/// The base of everything that Halcone throws, apart from std::bad_alloc.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A problem, cone layout, option or vector that is not valid. The message names the offending part.
struct InvalidInput : Error {
  using Error::Error;
};

/// A file that cannot be read or written. The message names the file, the line if there is one, and the
/// cause.
struct FileError : Error {
  using Error::Error;
};

/// No usable GPU, too little memory on it, or a fault that it reported.
struct DeviceError : Error {
  using Error::Error;
};

}  // namespace halcone
