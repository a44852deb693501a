// The files that the command line gives, loaded, and which input each of them fills.

#pragma once

#include "runtime/main/Bindings.h"
#include "runtime/main/InputFile.h"

namespace tfaot::runtime {

class InputSources {
public:
  InputSources(const Options &options, const Bindings &bindings, Error &error)
      : options(options), bindings(bindings), inputs(bindings.inputs), error(error) {}

  /// Matches the loose files with their inputs, too.
  bool load();

  FileFormat formatOf(size_t input) const {
    return sources[sourceOf[input]].file->getName().format;
  }
  /// What the flags say of an input's file, or else the artifact.
  ReadOptions readOptionsOf(size_t input) const;
  bool read(size_t input, ReadOptions readOptions, OwnedTensor &tensor, FedPicture &fed);

private:
  /// What an argument on the command line stands for.
  struct Source {
    bool operator==(const Source &) const = default;

    InputFile *file;
    size_t array;
  };

  size_t indexOf(const NamedFile *argument) const { return argument - options.inputs.data(); }
  bool isPicture(size_t input) const;
  bool showsPixels(size_t input) const;
  /// Refuses a flag that contradicts what the graph shows.
  bool checkFlags(size_t input) const;
  bool loadFiles();
  void countCapacities(size_t slots, Array<size_t> &capacities) const;
  void findFitting(const Array<size_t> &takers, const Array<size_t> &capacities, bool isExact,
                   Array<bool> &fitting, Error &unfit) const;
  bool matchLooseFiles();
  bool fits(size_t input, size_t source, size_t capacity, bool isExact, Error &cause) const;
  bool findImpliedRate(size_t input);
  Request requestOf(size_t input) const;

  const Options &options;
  const Bindings &bindings;
  const Ports &inputs;
  Error &error;

  Array<InputFile> files;
  /// One for each of `options.inputs`.
  Array<Source> sources;
  /// For each input, an index into those.
  Array<size_t> sourceOf;
  /// If so, the flags are for that picture, and leave alone those whose range the model shows.
  bool hasPictureToState = false;
};

} // namespace tfaot::runtime
