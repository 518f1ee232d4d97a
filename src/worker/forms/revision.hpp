#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "worker/forms/encryption.hpp"
#include "worker/objects/parser.hpp"
#include "worker/objects/update.hpp"

namespace spool::worker::forms {

/// Changes to a file, which become an incremental update or a new file. The parser's objects show
/// them while this lives, and are then as they were. Meanwhile the parser must not turn to a page.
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
  /// It is not written, and what is written has null for it.
  void leave_out(const Object& object);

  /// Both return a reference to the new object, which only resolved() can follow.
  Object add(const Object& dictionary);
  Object add_stream(const Object& dictionary, std::string data);
  /// The dictionary of a new object. Anything else is returned as it is.
  Object resolved(Object reference) const;

  /// The file's bytes, and after them the update.
  std::string write();
  /// Only the objects that are still in use, so nothing of what has been replaced. They keep their
  /// numbers, and with them their keys. Throws Failure.
  std::string write_afresh(const std::function<void()>& check_cancel);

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

  /// The objects to be written: each that is added, once.
  struct Agenda {
    void add(objects::ObjectId id) {
      if (seen.insert(id).second) left.push_back(id);
    }
    bool has_old_objects = false;  ///< Whether references to the file's own objects add them.
    std::set<objects::ObjectId> seen{};
    std::vector<objects::ObjectId> left{};
  };

  std::string write_update();
  /// `id` picks the key for strings. With no id they stay plain.
  void write_value(std::string& out, Object value, objects::ObjectId id, Agenda& agenda) const;
  void write_member(std::string& out, Object member, objects::ObjectId id, Agenda& agenda) const;
  std::string body_of(const Content& content, objects::ObjectId id, Agenda& agenda) const;
  std::string stored_data_of(Object stream) const;
  void pack(std::vector<objects::Replacement>& loose, std::vector<objects::Replacement>& written,
            objects::Places& places);
  bool ends_with_table_stream() const;

  objects::Parser& parser_;
  FileReader& file_;
  Encryption encryption_;
  int first_number_;  // Of the new objects.
  int next_number_;
  std::vector<Change> changes_;
  std::map<objects::ObjectId, Content> written_;
  std::set<objects::ObjectId> left_out_;
};

}  // namespace spool::worker::forms
