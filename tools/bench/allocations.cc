// Preloaded into the daemon, this counts its allocations. The count lives in the eight-byte file
// that ALLOCATION_COUNT_FILE names, where the driver can read it at any time.
#include <atomic>
#include <cstdint>
#include <cstdlib>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

std::atomic<uint64_t>* count = nullptr;

__attribute__((constructor)) void map_count() {
  const char* path = getenv("ALLOCATION_COUNT_FILE");
  if (!path) return;
  const int file = open(path, O_RDWR | O_CLOEXEC);
  void* memory = mmap(nullptr, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) abort();
  close(file);
  count = static_cast<std::atomic<uint64_t>*>(memory);
}

void* counted(void* memory) {
  if (count) count->fetch_add(1, std::memory_order_relaxed);
  return memory;
}

}  // namespace

// NOLINTBEGIN: the names and signatures are glibc's.
extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);

void* malloc(size_t size) { return counted(__libc_malloc(size)); }
void* calloc(size_t items, size_t size) { return counted(__libc_calloc(items, size)); }
void* realloc(void* old, size_t size) { return counted(__libc_realloc(old, size)); }
void* aligned_alloc(size_t align, size_t size) { return counted(__libc_memalign(align, size)); }
}
// NOLINTEND
