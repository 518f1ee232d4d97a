#include "core/dispatch/mailbox.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace spool::detail {
namespace {

bool is_urgent(const Job& job) noexcept {
  return job.kind == Job::Kind::synchronized_reply || job.kind == Job::Kind::step;
}

}  // namespace

bool Mailbox::push(Mail& mail, Wakeups& wakeups) noexcept {
  const bool urgent = is_urgent(mail);  // Once pushed, the mail may be gone.
  const Inbox::Pushed pushed = inbox_.push(mail);
  if (pushed == Inbox::Pushed::refused) return false;
  race_point();
  if (urgent) urgent_arrived_.store(true);
  // A wait that wants queued replies empties the inbox before it sleeps.
  if (urgent || pushed == Inbox::Pushed::first) owner_.notify(wakeups);
  return true;
}

Mailbox::Round Mailbox::run(Selection& selection) noexcept {
  Round round;
  collect();
  const std::uint64_t end = std::min(next_stamp_, selection.before);
  while (Mail* mail = take_next(selection, end)) {
    ++round.taken;
    if (deliver(*mail)) ++round.ran;
  }
  note_if_empty();
  return round;
}

bool Mailbox::run_step_of(const void* task) noexcept {
  Mail* step = has_steps() ? steps_.front() : nullptr;
  while (step != nullptr && !step->belongs_to(task)) step = List<Mail>::after(*step);
  if (step == nullptr) return false;
  steps_.remove(*step);
  deliver(*step);
  note_if_empty();
  return true;
}

// Each mail stays in its list until its turn, since the one before may pump, or destroy the group.
bool Mailbox::run_mail_of(const void* owner, bool is_group) noexcept {
  if (nested_closes_ >= deepest_close) return false;
  collect();
  release_senders();
  const std::uint64_t end = next_stamp_;
  // A member's earlier links, and the tasks that it awaits, may be in no group.
  const bool all_posts = is_group && nested_posts_ < deepest_post;
  const auto is_due = [&](const Mail& mail) {
    return mail.belongs_to(owner) ||
           (all_posts && mail.is_post_of_work() && mail.belongs_to(nullptr));
  };
  struct Cursor {
    List<Mail>* list;
    Mail* next = list->front();
  };
  std::array<Cursor, 3> all{{{&sent_}, {&queued_}, {&released_}}};
  const std::span cursors(all.data(), is_group ? all.size() : 1);
  bool ran = false;
  for (++nested_closes_;; ran = true) {
    Cursor* oldest = nullptr;
    for (Cursor& cursor : cursors) {
      Mail*& next = cursor.next;
      while (next != nullptr && !is_due(*next)) next = List<Mail>::after(*next);
      if (next == nullptr || next->stamp >= end) continue;
      if (oldest == nullptr || next->stamp < oldest->next->stamp) oldest = &cursor;
    }
    if (oldest == nullptr) break;
    Mail& mail = *std::exchange(oldest->next, List<Mail>::after(*oldest->next));
    oldest->list->remove(mail);
    ++removals_;
    const std::uint32_t expected = deliveries() + 1;
    deliver(mail);
    if (deliveries() == expected) continue;
    for (Cursor& cursor : cursors) cursor.next = cursor.list->front();  // It has run other mail.
  }
  --nested_closes_;
  note_if_empty();
  return ran;
}

bool Mailbox::deliver(Mail& mail) noexcept {
  const int step = mail.kind == Job::Kind::step ? 1 : 0;
  const int post = mail.kind == Job::Kind::sent_function ? 1 : 0;
  nested_steps_ += step;
  nested_posts_ += post;
  deliveries_.store(deliveries() + 1, std::memory_order_relaxed);
  const bool ran = mail.deliver(*this, true);
  nested_steps_ -= step;
  nested_posts_ -= post;
  return ran;
}

void Mailbox::note_if_empty() noexcept {
  if (queued_.empty() && sent_.empty() && released_.empty() && holding_.empty() && steps_.empty())
    has_collected_.store(false);
}

const Mail* Mailbox::oldest() noexcept {
  collect();
  const Mail* found = nullptr;
  for (const Mail* mail : {queued_.front(), sent_.front(), released_.front(), holding_.front()}) {
    if (mail != nullptr && (found == nullptr || mail->stamp < found->stamp)) found = mail;
  }
  return found;
}

void Mailbox::release_senders() noexcept {
  if (urgent_arrived_.load()) collect();
  while (Mail* mail = holding_.pop_front()) {
    released_.push_back(*mail);
    mail->release_sender();
  }
}

int Mailbox::count_replies_of(const void* owner) noexcept {
  collect();
  int count = 0;
  for (const List<Mail>* list : {&queued_, &released_, &holding_}) {
    for (const Mail& mail : *list) count += mail.belongs_to(owner) ? 1 : 0;
  }
  return count;
}

void Mailbox::close() noexcept {
  collect(true);
  Selection all{.all = true};
  while (Mail* mail = take_next(all, next_stamp_)) mail->deliver(*this, false);
  has_collected_.store(false);
}

List<Mail>& Mailbox::list_for(Job::Kind kind) noexcept {
  switch (kind) {
    case Job::Kind::step: return steps_;
    case Job::Kind::synchronized_reply: return holding_;
    case Job::Kind::sent_function: return sent_;
    default: return queued_;
  }
}

void Mailbox::collect(bool and_close) noexcept {
  if (urgent_arrived_.load()) urgent_arrived_.store(false);
  race_point();
  if (inbox_.empty() && !and_close) return;
  has_collected_.store(true);
  // A long batch is out of the cache, so one that all goes to one list is walked only once.
  List<Mail> batch;
  bool mixed = false;
  inbox_.take_all(and_close, [&, stamp = next_stamp_++](Job& job) {
    job.stamp = stamp;
    mixed |= !batch.empty() && job.kind != batch.front()->kind;
    batch.push_front(static_cast<Mail&>(job));
  });
  if (!mixed && !batch.empty()) return list_for(batch.front()->kind).append(batch);
  while (Mail* mail = batch.pop_front()) {
    mail->stamp = next_stamp_++;
    list_for(mail->kind).push_back(*mail);
  }
}

Mail* Mailbox::take_next(Selection& selection, std::uint64_t before_stamp) noexcept {
  List<Mail>* list = &steps_;
  Mail* mail = has_steps() ? steps_.front() : nullptr;
  const auto prefer_older = [&](List<Mail>& other_list, Mail* other) {
    if (other == nullptr || (mail != nullptr && mail->stamp < other->stamp)) return;
    list = &other_list;
    mail = other;
  };
  if (!selection.steps_only) {
    List<Mail>& synchronized = released_.empty() ? holding_ : released_;
    prefer_older(synchronized, synchronized.front());
    prefer_older(queued_, first_queued(selection));
    if (mail != nullptr || selection.takes_queued()) prefer_older(sent_, sent_.front());
  } else if (mail != nullptr) {
    prefer_older(sent_, post_ahead_of(*mail));
  }
  if (mail == nullptr || mail->stamp >= before_stamp) return nullptr;
  list->remove(*mail);
  if (list == &queued_) selection.removals_seen = ++removals_;
  return mail;
}

Mail* Mailbox::post_ahead_of(const Mail& step) noexcept {
  if (nested_posts_ >= deepest_post) return nullptr;
  for (Mail& post : sent_) {
    if (post.stamp > step.stamp) break;
    if (post.is_post_of_work()) return &post;
  }
  return nullptr;
}

Mail* Mailbox::first_queued(Selection& selection) noexcept {
  if (selection.all) return queued_.front();
  if (selection.owner == nullptr) return nullptr;
  // A reply that pumped may have taken the mail where the search stopped.
  if (std::exchange(selection.removals_seen, removals_) != removals_) {
    selection.last_skipped = nullptr;
  }
  Mail* mail = selection.last_skipped != nullptr ? List<Mail>::after(*selection.last_skipped)
                                                 : queued_.front();
  for (; mail != nullptr && !mail->belongs_to(selection.owner); mail = List<Mail>::after(*mail)) {
    selection.last_skipped = mail;
  }
  return mail;
}

}  // namespace spool::detail
