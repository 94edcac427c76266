// Exceptions, virtual calls, atomics, thread-local data, varargs, vector loops and inline assembly.
#include <atomic>
#include <cstdarg>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Base {
  virtual ~Base();
  virtual int check(int) = 0;
};

struct Positive : Base {
  std::string complaint;
  int check(int x) override { return x < 0 ? throw std::runtime_error(complaint) : x; }
};

thread_local int calls;
std::atomic<long> total;
long double scale = 1.5L;

int sum(int count, ...) {
  va_list list;
  va_start(list, count);
  int result = 0;
  while (count--) result += va_arg(list, int);
  va_end(list);
  return result;
}

void add_scaled(float *to, float *from, int count) {
  for (int i = 0; i < count; i++) to[i] += from[i] * 1.1f;
}

int jump(int i) {
  static void *targets[] = {&&even, &&odd};
  goto *targets[i & 1];
even:
  asm volatile("" : "+r"(i) : : "memory");
  return i;
odd:
  return calls++;
}

int distinct(std::vector<int> &numbers) {
  std::map<int, std::string> seen;
  auto positive = std::make_unique<Positive>();
  try {
    for (int x : numbers) seen[positive->check(x)] = "é", total++;
  } catch (std::exception &) {
    return -1;
  }
  return seen.size();
}
