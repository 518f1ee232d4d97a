#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "worker/forms/encryption.hpp"
#include "worker/objects/parser.hpp"

namespace spool::worker::forms {

/// Changes to a file, which become an incremental update. The parser's objects show them while this
/// lives, and are then as they were. Meanwhile the parser must not turn to a page.
class Revision {
 public:
  using Object = objects::Object;

  /// Throws Failure.
  Revision(objects::Parser& parser, FileReader& file);
  Revision(const Revision&) = delete;
  Revision& operator=(const Revision&) = delete;
  ~Revision();

  /// If the dictionary has no number, the object that holds it must be passed to rewrite().
  void set(Object dictionary, const std::string& key, Object value);
  void remove(const Object& dictionary, const std::string& key) {
    set(dictionary, key, Object::newNull());
  }
  /// Sets an entry of the dictionary that `holder` has under the key `inner`.
  void set_within(const Object& holder, const std::string& inner, const std::string& key,
                  const Object& value);
  void rewrite(const Object& holder);

  /// Both return a reference to the new object, which only resolved() can follow.
  Object add(const Object& dictionary);
  Object add_stream(const Object& dictionary, std::string data);
  /// The dictionary of a new object. Anything else is returned as it is.
  Object resolved(Object reference) const;

  /// The file's bytes, and after them the update.
  std::string write();

 private:
  struct Change {
    Object dictionary;
    std::string key;
    Object old_value;
  };
  struct Content {
    Object value;
    std::optional<std::string> data{};
  };

  std::string write_update();
  void write_value(std::string& out, Object value, objects::ObjectId id) const;
  std::string body_of(const Content& content, objects::ObjectId id) const;

  objects::Parser& parser_;
  FileReader& file_;
  Encryption encryption_;
  int next_number_;
  std::vector<Change> changes_;
  std::map<objects::ObjectId, Content> written_;
};

}  // namespace spool::worker::forms
