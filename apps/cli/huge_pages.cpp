// The command asks for huge pages for its large arrays. One thread touches each array first, and with small
// pages the faults take a tenth of a large run on a GPU. The libraries leave allocation to their host
// program.
#ifndef __SANITIZE_ADDRESS__  // It has its own operators.

#include <cstdlib>
#include <new>

#include "io/model/memory.hpp"

void* operator new(std::size_t bytes) {
  void* storage = std::malloc(std::max<std::size_t>(bytes, 1));
  if (!storage) throw std::bad_alloc();
  if (bytes >= 2 * halcone::io::huge_page) halcone::io::prefer_huge_pages(storage, bytes);
  return storage;
}

// GCC would take an inlined `free` for a mismatch with `new`.
[[gnu::noinline]] void operator delete(void* storage) noexcept { std::free(storage); }
[[gnu::noinline]] void operator delete(void* storage, std::size_t /*bytes*/) noexcept { std::free(storage); }

#endif
