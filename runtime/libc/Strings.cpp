#include <stddef.h>

extern "C" {

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length])
    ++length;
  return length;
}

/// It reads nothing past the first difference.
int memcmp(const void *a, const void *b, size_t bytes) {
  const auto *left = static_cast<const unsigned char *>(a);
  const auto *right = static_cast<const unsigned char *>(b);
  for (size_t place = 0; place < bytes; ++place)
    if (left[place] != right[place])
      return left[place] - right[place];
  return 0;
}

int bcmp(const void *a, const void *b, size_t bytes) { return memcmp(a, b, bytes); }

int strcmp(const char *a, const char *b) { return memcmp(a, b, strlen(a) + 1); }

void *memchr(const void *start, int value, size_t bytes) {
  for (const auto *next = static_cast<const char *>(start); bytes > 0; --bytes, ++next)
    if (*next == static_cast<char>(value))
      return const_cast<char *>(next);
  return nullptr;
}

char *strchr(const char *text, int value) {
  return static_cast<char *>(memchr(text, value, strlen(text) + 1));
}

char *strrchr(const char *text, int value) {
  for (size_t place = strlen(text) + 1; place-- > 0;)
    if (text[place] == static_cast<char>(value))
      return const_cast<char *>(text + place);
  return nullptr;
}

char *strstr(const char *text, const char *part) {
  for (size_t length = strlen(part); memcmp(text, part, length) != 0; ++text)
    if (!*text)
      return nullptr;
  return const_cast<char *>(text);
}
}
