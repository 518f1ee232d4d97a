#pragma once

#include <utility>

#include <spool/detail/task_base.hpp>

namespace spool::detail {

/// An intrusive list of T, which derives from Link. It owns nothing and never allocates.
template <class T>
class List {
 public:
  List() noexcept = default;
  List(List&& other) noexcept
      : first_(std::exchange(other.first_, nullptr)), last_(std::exchange(other.last_, nullptr)) {}

  bool empty() const noexcept { return first_ == nullptr; }
  T* front() const noexcept { return static_cast<T*>(first_); }
  T* back() const noexcept { return static_cast<T*>(last_); }
  static T* after(const T& item) noexcept { return static_cast<T*>(link(item).next); }
  static T* before(const T& item) noexcept { return static_cast<T*>(link(item).previous); }
  /// For an item that is in this list or in none.
  bool contains(const T& item) const noexcept {
    return link(item).previous != nullptr || first_ == &link(item);
  }

  void push_back(T& item) noexcept {
    Link& added = item;
    added = {.previous = last_, .next = nullptr};
    (last_ != nullptr ? last_->next : first_) = &added;
    last_ = &added;
  }
  void push_front(T& item) noexcept {
    Link& added = item;
    added = {.previous = nullptr, .next = first_};
    (first_ != nullptr ? first_->previous : last_) = &added;
    first_ = &added;
  }
  /// Leaves `other` empty.
  void append(List& other) noexcept {
    if (other.empty()) return;
    other.first_->previous = last_;
    (last_ != nullptr ? last_->next : first_) = std::exchange(other.first_, nullptr);
    last_ = std::exchange(other.last_, nullptr);
  }
  void remove(T& item) noexcept {
    Link& gone = item;
    (gone.previous != nullptr ? gone.previous->next : first_) = gone.next;
    (gone.next != nullptr ? gone.next->previous : last_) = gone.previous;
    gone = {};
  }
  /// False if it was in no list.
  bool remove_if_present(T& item) noexcept {
    if (!contains(item)) return false;
    remove(item);
    return true;
  }
  T* pop_front() noexcept {
    T* item = front();
    if (item != nullptr) remove(*item);
    return item;
  }

  /// The visitor may remove the item that it is given.
  template <class Visit>
  void for_each(Visit visit) const {
    for (T* item = front(); item != nullptr;) visit(*std::exchange(item, after(*item)));
  }

 private:
  static const Link& link(const T& item) noexcept { return item; }

  Link* first_ = nullptr;
  Link* last_ = nullptr;
};

}  // namespace spool::detail
