#include "runtime/tensorflow/Api.h"

#include <cstring>

using namespace tfaot::runtime;

bool tf::concatenate(Array<char> &text, std::initializer_list<const char *> pieces) {
  text.clear();
  for (const char *piece : pieces)
    for (; *piece; ++piece)
      if (!text.push(*piece))
        return false;
  return text.push('\0');
}

bool TF_Status::succeed() {
  code = Code::Ok;
  message.clear();
  return true;
}

bool TF_Status::fail(Code why, const char *format, ...) {
  char text[errorCapacity];
  va_list arguments;
  va_start(arguments, format);
  appendFormatted(text, sizeof(text), 0, format, arguments);
  va_end(arguments);
  code = why;
  message.assign("%s", text);
  return false;
}

bool TF_Buffer::fill(const void *from, size_t bytes) {
  void *copy = os::allocate(bytes);
  if (!copy)
    return false;
  data = bytes ? memcpy(copy, from, bytes) : copy;
  length = bytes;
  deallocate = [](void *memory, size_t) { os::release(memory); };
  return true;
}

/// Applications test for a least version.
TF_EXPORT const char *TF_Version() { return "2.19.0-tfaot"; }

TF_EXPORT TF_Status *TF_NewStatus() { return new TF_Status; }
TF_EXPORT void TF_DeleteStatus(TF_Status *status) { delete status; }
TF_EXPORT tf::Code TF_GetCode(const TF_Status *status) { return status->code; }
TF_EXPORT const char *TF_Message(const TF_Status *status) { return status->message.data(); }

TF_EXPORT void TF_SetStatus(TF_Status *status, tf::Code code, const char *message) {
  code == tf::Code::Ok ? status->succeed() : status->fail(code, "%s", message);
}

TF_EXPORT TF_Buffer *TF_NewBuffer() { return new TF_Buffer; }
TF_EXPORT TF_Buffer TF_GetBuffer(TF_Buffer *buffer) { return *buffer; }

TF_EXPORT TF_Buffer *TF_NewBufferFromString(const void *bytes, size_t length) {
  auto buffer = std::make_unique<TF_Buffer>();
  return buffer && buffer->fill(bytes, length) ? buffer.release() : nullptr;
}

TF_EXPORT void TF_DeleteBuffer(TF_Buffer *buffer) {
  if (buffer && buffer->deallocate)
    buffer->deallocate(const_cast<void *>(buffer->data), buffer->length);
  delete buffer;
}
