#include "io/stream/compression.hpp"

#include <bzlib.h>
#include <zlib.h>

#include <filesystem>
#include <new>

#include "io/fault.hpp"
#include "io/text/fields.hpp"

namespace halcone::io {
namespace {

constexpr int gzip_window_bits = MAX_WBITS + 16;

/// One call of either library, whose streams have the same four members.
template <class Stream, class Call>
int step(Stream& stream, std::span<char>& input, std::span<char>& output, const Call& call) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(input.data());
  stream.avail_in = input.size();
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(output.data());
  stream.avail_out = output.size();
  const int status = call();
  input = input.last(stream.avail_in);
  output = output.last(stream.avail_out);
  return status;
}

class Gunzip final : public Decompressor {
 public:
  Gunzip() {
    if (inflateInit2(&stream_, gzip_window_bits) != Z_OK) throw std::bad_alloc();
  }
  ~Gunzip() override { inflateEnd(&stream_); }

  bool unpack(std::span<char>& input, std::span<char>& output) override {
    const int status = step(stream_, input, output, [&] { return inflate(&stream_, Z_NO_FLUSH); });
    if (status == Z_STREAM_END) return true;
    if (status == Z_OK || status == Z_BUF_ERROR) return false;
    fail("the gzip data are damaged ({})", stream_.msg ? stream_.msg : zError(status));
  }

 private:
  z_stream stream_{};
};

class Bunzip final : public Decompressor {
 public:
  Bunzip() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bunzip() override { BZ2_bzDecompressEnd(&stream_); }

  bool unpack(std::span<char>& input, std::span<char>& output) override {
    const int status = step(stream_, input, output, [&] { return BZ2_bzDecompress(&stream_); });
    if (status != BZ_OK && status != BZ_STREAM_END) fail("the bzip2 data are damaged");
    return status == BZ_STREAM_END;
  }

 private:
  bz_stream stream_{};
};

}  // namespace

Compression compression_of(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  if (is_keyword(extension, ".GZ")) return Compression::gzip;
  return is_keyword(extension, ".BZ2") ? Compression::bzip2 : Compression::none;
}

std::unique_ptr<Decompressor> Decompressor::create(Compression compression) {
  if (compression == Compression::gzip) return std::make_unique<Gunzip>();
  return std::make_unique<Bunzip>();
}

std::string compress(std::string_view bytes, Compression compression) {
  std::string packed(bytes.size() + bytes.size() / 64 + 1024, '\0');  // above both libraries' worst case
  std::span<char> input(const_cast<char*>(bytes.data()), bytes.size());
  std::span<char> output(packed);
  bool whole = false;
  if (compression == Compression::gzip) {
    z_stream stream{};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, 8, Z_DEFAULT_STRATEGY);
    whole = step(stream, input, output, [&] { return deflate(&stream, Z_FINISH); }) == Z_STREAM_END;
    deflateEnd(&stream);
  } else {
    bz_stream stream{};
    BZ2_bzCompressInit(&stream, 9, 0, 0);
    whole = step(stream, input, output, [&] { return BZ2_bzCompress(&stream, BZ_FINISH); }) == BZ_STREAM_END;
    BZ2_bzCompressEnd(&stream);
  }
  if (!whole) throw std::bad_alloc();
  packed.resize(packed.size() - output.size());
  return packed;
}

}  // namespace halcone::io
