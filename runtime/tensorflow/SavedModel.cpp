// Loading a SavedModel, which is only to check that it is the one compiled in. The index of its
// variables has a checksum of each, so their data need not be read.

#include "runtime/abi/Checksum.h"
#include "runtime/os/Files.h"
#include "runtime/tensorflow/Session.h"

#include <cstring>

using namespace tfaot::runtime;

namespace {

bool readMember(const char *folder, const char *name, Array<char> &bytes, TF_Status &status) {
  constexpr size_t pieceBytes = 1 << 16;
  os::Path path;
  path.assign("%s/%s", folder, name);
  os::File file = os::File::openToRead(path.data());
  for (size_t done = 0; file.isOpen(); done += pieceBytes) {
    if (!bytes.resize(done + pieceBytes))
      return status.outOfMemory();
    std::optional<size_t> read = file.read(bytes.data() + done, pieceBytes);
    if (!read)
      break;
    if (*read < pieceBytes)
      return bytes.resize(done + *read);
  }
  return status.fail(tf::Code::NotFound, "cannot read '%s': %s", path.data(),
                     os::fileError().data());
}

bool checkTags(std::span<const char *const> given, TF_Status &status) {
  const auto &compiled = *tf::original().saved_model()->tags();
  auto isCompiled = [&](const char *tag) {
    return std::any_of(compiled.begin(), compiled.end(),
                       [&](const auto *own) { return strcmp(own->c_str(), tag) == 0; });
  };
  auto isGiven = [&](const flatbuffers::String *own) {
    return std::ranges::any_of(given, [&](auto *tag) { return strcmp(own->c_str(), tag) == 0; });
  };
  if (std::ranges::all_of(given, isCompiled) &&
      std::all_of(compiled.begin(), compiled.end(), isGiven))
    return true;
  Text<1024> list;
  for (const char *tag : given)
    list.append("%s%s", list.empty() ? "" : ",", tag);
  return status.fail(tf::Code::NotFound,
                     "the graph with these tags was not compiled; compile the library again with "
                     "--tags=%s",
                     list.data());
}

bool checkSavedModel(const char *folder, Array<char> &file, TF_Status &status) {
  const auto *compiled = tf::original().saved_model();
  if (!readMember(folder, "saved_model.pb", file, status))
    return false;
  if (!compiled || checksum(file.data(), file.size()) != tf::original().checksum())
    return tf::refuseModel("this SavedModel's graph", status);
  if (!compiled->has_variables())
    return true;
  Array<char> index;
  return readMember(folder, "variables/variables.index", index, status) &&
         (checksum(index.data(), index.size()) == compiled->index_checksum() ||
          tf::refuseModel("this SavedModel's checkpoint", status));
}

} // namespace

TF_EXPORT TF_Session *TF_LoadSessionFromSavedModel(const TF_SessionOptions *options,
                                                   const TF_Buffer * /*runOptions*/,
                                                   const char *folder, const char *const *tags,
                                                   int tagCount, TF_Graph *graph,
                                                   TF_Buffer *metaGraph, TF_Status *status) {
  if (graph->at(0) || (metaGraph && metaGraph->data)) {
    status->fail(tf::Code::InvalidArgument, "the graph and the buffer must be empty");
    return nullptr;
  }
  Array<char> file;
  if (!checkSavedModel(folder, file, *status) || !checkTags(tf::counted(tags, tagCount), *status))
    return nullptr;
  std::unique_ptr<TF_Session> session(TF_NewSession(graph, options, status));
  if (!session || !graph->addCopy("", *status))
    return nullptr;
  const auto &place = *tf::original().saved_model()->meta_graph();
  bool isFilled = !metaGraph || metaGraph->fill(file.data() + place.offset(), place.size());
  return status->made(isFilled ? session.release() : nullptr);
}
