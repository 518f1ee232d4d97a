#pragma once

#include <string>
#include <string_view>

#include "worker/objects/parser.hpp"

namespace spool::worker::forms {

/// Encrypts new strings and streams as the file's own are. Those of a plain file stay as they are.
class Encryption {
 public:
  /// Throws Failure if the method is not known.
  explicit Encryption(objects::Parser& parser);

  /// `id` is that of the object in which they lie.
  std::string of_string(std::string_view bytes, objects::ObjectId id) const {
    return encrypt(strings_, bytes, id);
  }
  std::string of_stream(std::string_view bytes, objects::ObjectId id) const {
    return encrypt(streams_, bytes, id);
  }

 private:
  enum class Cipher { none, rc4, aes };

  std::string encrypt(Cipher cipher, std::string_view bytes, objects::ObjectId id) const;

  Cipher strings_ = Cipher::none;
  Cipher streams_ = Cipher::none;
  std::string key_;
  int version_ = 0;
  int revision_ = 0;
};

}  // namespace spool::worker::forms
