// Changes a protobuf message so that it still decodes, which few changes of its bytes would.

#pragma once

#include <google/protobuf/message.h>

#include <random>
#include <span>

namespace tfaot::fuzz {

class Mutator {
public:
  /// A field called `op` gets one of `kinds`.
  explicit Mutator(unsigned seed, std::span<const std::string> kinds = {})
      : random(seed), kinds(kinds) {}

  /// Changes one field, at any depth.
  void mutate(google::protobuf::Message &root);

  size_t below(size_t bound) { return random() % bound; }
  bool oneIn(size_t times) { return below(times) == 0; }

private:
  using Message = google::protobuf::Message;
  using Field = google::protobuf::FieldDescriptor;

  struct Place {
    Message *message;
    const Field *field;
  };

  void survey(Message &message);
  void rearrange(Place place);
  void changeValue(Place place);
  template <typename T, typename Get, typename Set, typename Change>
  void update(Place place, Get get, Set set, Change change);
  int64_t changeInteger(int64_t old);
  double changeReal();
  std::string changeText(const Field &field, std::string old);

  std::mt19937_64 random;
  std::span<const std::string> kinds;
  std::vector<Place> places;
  /// The values of the fields called `name`.
  std::vector<std::string> names;
};

} // namespace tfaot::fuzz
