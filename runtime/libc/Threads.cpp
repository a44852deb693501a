#include "runtime/libc/SystemCall.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

using namespace tfaot::libc;

namespace {

/// It lies at the top of the thread's stack.
struct alignas(16) Thread {
  void (*enter)(Thread *);
  void *(*function)(void *);
  void *argument;
  void *stack;
  /// The kernel clears it when the thread has ended.
  int id;
};

void enter(Thread *self) {
  self->function(self->argument);
  quietCall(SYS_exit, 0);
}

} // namespace

// The one attribute is the size of the stack.
int pthread_attr_init(pthread_attr_t *) noexcept { return 0; }
int pthread_attr_destroy(pthread_attr_t *) noexcept { return 0; }
int pthread_attr_setstacksize(pthread_attr_t *attributes, size_t bytes) noexcept {
  attributes->__align = static_cast<long>(bytes);
  return 0;
}

int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument) noexcept {
  void *stack = nullptr;
  if (posix_memalign(&stack, alignof(Thread), attributes->__align) != 0)
    return EAGAIN;
  size_t slots = attributes->__align / sizeof(Thread);
  Thread *thread = static_cast<Thread *>(stack) + slots - 1;
  *thread = {enter, function, argument, stack};
  constexpr int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                        CLONE_SYSVSEM | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
  // Architectures differ in where they expect the word to clear.
  if (isFailure(quietCall(SYS_clone, flags, thread, &thread->id, &thread->id, &thread->id))) {
    free(stack);
    return EAGAIN;
  }
  *handle = reinterpret_cast<pthread_t>(thread);
  return 0;
}

int pthread_join(pthread_t handle, void **) {
  auto *thread = reinterpret_cast<Thread *>(handle);
  while (int id = __atomic_load_n(&thread->id, __ATOMIC_ACQUIRE))
    quietCall(SYS_futex, &thread->id, FUTEX_WAIT, id);
  free(thread->stack);
  return 0;
}

int sched_yield() noexcept { return quietCall(SYS_sched_yield); }
