// The hand-written section of the schema: what the compiler needs to know about ops, supported or
// not, that TensorFlow's registry does not say. Facts that only lowering needs stand on the op's
// entry in ops/.

#pragma once

#include "llvm/ADT/StringRef.h"

namespace tfaot {

enum class Trait : uint8_t {
  // Graph structure. See also `importer::Role`.
  Placeholder,
  Enter,
  Merge,
  Switch,
  NextIteration,
  Exit,
  /// Calls the function in its attribute `f`.
  Call,
  If,
  Case,
  While,
  /// A placeholder, with or without a default.
  Feedable,
  /// Its first output is its first input, in the same memory.
  ForwardsInput,
  /// Only holds or hands on values.
  ComputesNothing,

  // State.
  /// A variable that a checkpoint holds.
  Variable,
  /// Writes to the variable that is its first input.
  WritesVariable,
  /// Replaces that variable's value by its second input.
  AssignsVariable,
  /// Reads tensors from a checkpoint, by the keys and slices in its second and third inputs.
  RestoresTensors,
  /// Is stateful, but only reads a lookup table.
  ReadsTable,
  /// Serves saving, training or checking, so its output is never the model's.
  Bookkeeping,
  Summary,
  /// Prints its inputs, but for one that it also returns.
  Prints,
  /// Its inputs after the first are only for its error message.
  Asserts,

  // Shapes.
  /// Its outputs are the features of `tf.train.Example` records.
  ParsesExamples,
  /// The last dimension of its output is the rank of its input.
  RankIsLastDimension,
  /// Reads only the shape of its input.
  ReadsOnlyShape,

  // What becomes of an image's pixels, or of audio samples.
  DecodesImage,
  /// Its output has the elements of its first input, in any type or shape.
  CopiesElements,
  /// Its output has the pixels of its first input, in the same range and order of channels.
  KeepsPixels,
  /// Its output has no element outside the range of its first input, though channels may move.
  KeepsRange,
  /// Picks or joins pixels, and may change the order of their channels.
  MayReorderChannels,
  /// Gives the elements of its third input, by way of a TensorArray.
  PassesThroughArray,
  /// Neighbouring samples stay neighbours.
  KeepsSampleRate,
  /// Takes the Fourier transform of real samples.
  ComputesSpectrum,
  MultipliesMatrices,
  Adds,
  Divides,
  /// Its output is between 0 and 1.
  HasUnitRange,
};

bool hasTrait(llvm::StringRef op, Trait trait);

} // namespace tfaot
