#include "worker/objects/optional_content.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace spool::worker::objects {
namespace {

std::string name_at(const Object& owner, const std::string& key) {
  return name_of(entry(owner, key));
}

bool is_meant_for_viewing(const Object& owner, bool by_default) {
  std::vector<Object> intents = as_list(entry(owner, "/Intent"));
  return intents.empty() ? by_default : std::ranges::any_of(intents, [](Object& intent) {
    return intent.isName() && (intent.getName() == "/View" || intent.getName() == "/All");
  });
}

}  // namespace

OptionalContent::OptionalContent(const Object& catalog, Usage usage) : usage_(usage) {
  const Object properties = entry(catalog, "/OCProperties");
  Object configuration = entry(properties, "/D");
  for (const Object& other : as_list(entry(properties, "/Configs"))) {
    if (!is_meant_for_viewing(other, false)) continue;
    configuration = other;
    break;
  }
  for (Object& group : as_list(entry(properties, "/OCGs"))) {
    groups_[group.getObjGen()] = name_at(configuration, "/BaseState") != "/OFF";
  }
  for (const bool on : {true, false}) {
    for (Object& group : as_list(entry(configuration, on ? "/ON" : "/OFF"))) {
      if (const auto found = groups_.find(group.getObjGen()); found != groups_.end()) {
        found->second = on;
      }
    }
  }
}

bool OptionalContent::is_on(const Object& group) const {
  if (!is_meant_for_viewing(group, true)) return true;
  const Object states = entry(group, "/Usage");
  std::string state = usage_ == Usage::print ? name_at(entry(states, "/Print"), "/PrintState") : "";
  if (state.empty()) state = name_at(entry(states, "/View"), "/ViewState");
  if (!state.empty()) return state != "/OFF";
  const auto found = groups_.find(group.getObjGen());
  return group.getObjectID() == 0 || found == groups_.end() || found->second;
}

bool OptionalContent::holds(Object expression, int& steps_left) const {
  if (--steps_left < 0) return true;
  if (!expression.isArray()) return is_on(expression);
  const int count = expression.getArrayNItems();
  if (count < 2 || !expression.getArrayItem(0).isName()) return true;
  const std::string operation = expression.getArrayItem(0).getName();
  if (operation == "/Not") return !holds(expression.getArrayItem(1), steps_left);
  const bool decisive = operation == "/Or";
  for (int at = 1; at < count && steps_left >= 0; ++at) {
    if (holds(expression.getArrayItem(at), steps_left) == decisive) return decisive;
  }
  return !decisive;
}

bool OptionalContent::shows(const Object& owner) const {
  Object layer = entry(owner, "/OC");
  if (!layer.isDictionary()) return true;
  if (const std::string type = name_at(layer, "/Type"); type.empty() || type == "/OCG") {
    return is_on(layer);
  }
  if (Object expression = entry(layer, "/VE"); expression.isArray()) {
    int steps_left = 1000;  // An expression may contain itself.
    return holds(expression, steps_left) || steps_left < 0;
  }
  bool any_on = false;
  bool any_off = false;
  for (Object& group : as_list(entry(layer, "/OCGs"))) {
    if (group.isDictionary()) (is_on(group) ? any_on : any_off) = true;
  }
  const std::string policy = name_at(layer, "/P");
  if (policy == "/AllOn") return !any_off;
  if (policy == "/AllOff") return !any_on;
  return policy == "/AnyOff" ? any_off || !any_on : any_on || !any_off;
}

}  // namespace spool::worker::objects
