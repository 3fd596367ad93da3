// libamdhip64, as far as it has to be inside the program. Each call goes to a simulator process of the
// program's own, which answers with orders to read, write or map memory. `channel.py` is the other end.
// The build appends a stub for each function.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef uint64_t word;
typedef struct { uint32_t x, y, z; } dim3;
typedef struct { word words[3]; } extent;
typedef struct { word words[4]; } pitched_pointer;
typedef struct { word kind, address, size, source, rows, pitch, source_pitch; } order;
typedef struct { dim3 grid, block; size_t lds; void *stream; } configuration;
typedef struct { int x, y, z, w, kind; } channel_format;

enum { RETURN, READ, READ_STRING, GATHER, WRITE, COPY, MAP, UNMAP, PRINT, KEEP, CALL_BACK };
enum { CHANNEL_FD = 3, MEMORY_FD, LOWEST_PRIVATE_FD = 100 };
enum { EAGER_TRIES = 500, MOST_NESTED_LAUNCHES = 64, MISSING_CONFIGURATION = 52 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int channel = -1, memory = -1;
static word threads;
static __thread word thread;
static __thread configuration configurations[MOST_NESTED_LAUNCHES];
static __thread int nested_launches;
// The messages that register code. They are sent when HIP is first used, in a forked child too.
static word *registrations;
static size_t registration_words;

static void fail(const char *what) {
  fprintf(stderr, "wavelane: %s%s%s\n", what, errno ? ": " : "", errno ? strerror(errno) : "");
  fflush(NULL);
  _exit(2);
}

static void *resized(void *block, size_t size) {
  if (!(block = realloc(block, size + 1))) fail("the program is out of memory");
  return block;
}

static void transfer(int is_sending, void *data, size_t size) {
  while (size) {
    errno = 0;
    ssize_t done = is_sending ? send(channel, data, size, MSG_NOSIGNAL) : recv(channel, data, size, 0);
    if (done <= 0 && errno == EFAULT) fail("the program gave HIP a bad pointer");
    if (done <= 0 && errno != EINTR) fail("the simulator has ended");
    if (done > 0) data = (char *)data + done, size -= done;
  }
}

// Waking a process takes longer than most calls do, so both ends look for a while before they sleep.
static void await_order(void) {
  struct pollfd ready = {channel, POLLIN};
  for (int tries = 0; tries < EAGER_TRIES && !poll(&ready, 1, 0); tries++) sched_yield();
}

static void answer(word value) { transfer(1, &value, sizeof value); }

static void *payload(size_t size) {
  void *data = resized(NULL, size);
  transfer(0, data, size);
  return data;
}

// Sends what each of an array of pointers points at.
static void gather(void **pointers, size_t count, size_t total) {
  word *sizes = payload(count * sizeof *sizes);
  char *values = resized(NULL, total);
  for (size_t index = 0, offset = 0; index < count; offset += sizes[index++])
    memcpy(values + offset, pointers[index], sizes[index]);
  transfer(1, values, total);
  free(sizes);
  free(values);
}

static word map(void *address, size_t size, off_t offset) {
  void *mapped = mmap(address, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, offset);
  if (mapped == address) madvise(mapped, size, MADV_DONTFORK);
  else if (mapped != MAP_FAILED) munmap(mapped, size);
  return mapped == address;
}

static void print(FILE *stream, size_t size) {
  char *text = payload(size);
  fwrite(text, 1, size, stream);
  fflush(stream);
  free(text);
}

// A message is its length in words, a function's number, the thread's, HIP's major version, and the arguments.
static word exchange(word *message, order *callback) {
  transfer(1, message, message[0] * sizeof *message);
  for (order next;;) {
    await_order();
    transfer(0, &next, sizeof next);
    char *address = (char *)next.address;
    switch (next.kind) {
      case RETURN: return next.address;
      case READ: transfer(1, address, next.size); break;
      case READ_STRING: answer(strlen(address)), transfer(1, address, strlen(address)); break;
      case GATHER: gather((void **)address, next.rows, next.size); break;
      case WRITE: transfer(0, address, next.size); break;
      case MAP: answer(map(address, next.size, next.source)); break;
      case UNMAP: munmap(address, next.size); break;
      case PRINT: print(next.address == STDOUT_FILENO ? stdout : stderr, next.size); break;
      case KEEP: answer((word)payload(next.size)); break;
      case CALL_BACK: *callback = next; break;
      case COPY:
        for (word row = 0; row < next.rows; row++)
          memmove(address + row * next.pitch, (char *)next.source + row * next.source_pitch, next.size);
    }
  }
}

// Out of the way of the numbers that the program, or the simulator's start, may count on.
static int moved_up(int fd) {
  int moved = fd < 0 ? fd : fcntl(fd, F_DUPFD_CLOEXEC, LOWEST_PRIVATE_FD);
  if (moved < 0) fail("cannot open a channel to the simulator");
  close(fd);
  return moved;
}

// Neither the socket nor the memory has a name, so no other process can reach them.
static void start_simulator(void) {
  char *command[] = {getenv("WAVELANE_HIP_PYTHON"), "-I", "-c", getenv("WAVELANE_HIP_START"), NULL};
  errno = 0;
  if (!command[0] || !command[3]) fail("this libamdhip64 works only under `wavelane exec`");
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  channel = moved_up(ends[0]);
  memory = moved_up(memfd_create("wavelane", MFD_CLOEXEC));
  int other_end = moved_up(ends[1]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, other_end, CHANNEL_FD);
  posix_spawn_file_actions_adddup2(&actions, memory, MEMORY_FD);
  pid_t starter;
  if ((errno = posix_spawn(&starter, command[0], &actions, NULL, command, environ))) fail("cannot start the simulator");
  posix_spawn_file_actions_destroy(&actions);
  close(other_end);
  // It forks and ends at once, so that the program is left with no child that it does not know of.
  while (waitpid(starter, NULL, 0) < 0 && errno == EINTR) {}
  order unused;
  for (size_t start = 0; start < registration_words; start += registrations[start])
    exchange(registrations + start, &unused);
}

static word call(word *message, int is_registration, int can_wait) {
  int programs_errno = errno, cancel_state;
  order callback = {0};
  word result = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  pthread_mutex_lock(&lock);
  message[2] = thread = thread ? thread : ++threads;
  if (channel < 0 && !can_wait) start_simulator();
  if (channel >= 0) result = exchange(message, &callback);
  if (is_registration) {
    registrations = resized(registrations, (registration_words + message[0]) * sizeof *message);
    memcpy(registrations + registration_words, message, message[0] * sizeof *message);
    registration_words += message[0];
  }
  pthread_mutex_unlock(&lock);
  pthread_setcancelstate(cancel_state, NULL);
  if (callback.address) ((void (*)(word, word, word))callback.address)(callback.size, callback.source, callback.rows);
  errno = programs_errno;
  return result;
}

static void forget_simulator(void) {
  if (channel >= 0) close(channel), close(memory);
  channel = memory = -1;
  lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

// pthread_atfork is in a static part of glibc, which this library is not linked with.
extern int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *);
__attribute__((constructor)) static void watch_forks(void) { __register_atfork(NULL, NULL, forget_simulator, NULL); }

// Queued work is done before the program ends, unless another thread is in the middle of a call.
extern word __hipUnregisterFatBinary(word);
__attribute__((destructor)) static void finish_work(void) {
  if (channel < 0 || pthread_mutex_trylock(&lock)) return;
  pthread_mutex_unlock(&lock);
  __hipUnregisterFatBinary(0);
}

void *__hipRegisterFatBinary(void *wrapper) { return wrapper; }

int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t lds, void *stream) {
  errno = 0;
  if (nested_launches == MOST_NESTED_LAUNCHES) fail("launches are nested too deeply in each other's arguments");
  configurations[nested_launches++] = (configuration){grid, block, lds, stream};
  return 0;
}

int __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *lds, void **stream) {
  if (!nested_launches) return MISSING_CONFIGURATION;
  configuration last = configurations[--nested_launches];
  *grid = last.grid, *block = last.block, *lds = last.lds, *stream = last.stream;
  return 0;
}

channel_format hipCreateChannelDesc(int x, int y, int z, int w, int kind) { return (channel_format){x, y, z, w, kind}; }

// Older compilers call these for halves in host code.
typedef union { float number; uint32_t bits; } single;

float __gnu_h2f_ieee(uint16_t half) {
  single value = {.bits = (half & 0x7fff) << 13};
  value.number *= 0x1p112f;
  value.bits |= ((half & 0x7c00) == 0x7c00 ? 0x7f800000 : 0) | (uint32_t)(half & 0x8000) << 16;
  return value.number;
}

uint16_t __gnu_f2h_ieee(float number) {
  single value = {number};
  uint32_t sign = value.bits >> 16 & 0x8000, magnitude = value.bits &= 0x7fffffff;
  if (magnitude > 0x7f800000) return sign | 0x7e00;
  if (value.number >= 65520.f) return sign | 0x7c00;
  if (value.number >= 0x1p-14f) return sign | (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  value.number += 0.5f;  // leaves a denormal half, rounded, in the lowest bits
  return sign | (value.bits & 0x7ff);
}
