#include "core/dispatch/mailbox.hpp"

namespace spool::detail {
namespace {

bool is_synchronized(const Job& job) noexcept { return job.kind == Job::Kind::synchronized_reply; }

}  // namespace

bool Mailbox::push(Mail& mail, Wakeups& wakeups) noexcept {
  const bool synchronized = is_synchronized(mail);  // Once pushed, the mail may be gone.
  const Inbox::Pushed pushed = inbox_.push(mail);
  if (pushed == Inbox::Pushed::refused) return false;
  race_point();
  if (synchronized) synchronized_arrived_.store(true);
  // A wait that wants queued replies empties the inbox before it sleeps.
  if (synchronized || pushed == Inbox::Pushed::first) owner_.notify(wakeups);
  return true;
}

Mailbox::Round Mailbox::run(Selection& selection) noexcept {
  Round round;
  collect();
  const std::uint64_t end = next_stamp_;
  while (Mail* mail = take_next(selection, end)) {
    ++round.taken;
    if (mail->deliver(*this, true)) ++round.ran;
  }
  if (queued_.empty() && released_.empty() && holding_.empty()) has_collected_.store(false);
  return round;
}

void Mailbox::release_senders() noexcept {
  if (synchronized_arrived_.load()) collect();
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

void Mailbox::collect(bool and_close) noexcept {
  if (synchronized_arrived_.load()) synchronized_arrived_.store(false);
  race_point();
  if (inbox_.empty() && !and_close) return;
  has_collected_.store(true);
  // A long batch is out of the cache, so one that all goes to one list is walked only once.
  List<Mail> batch;
  bool any_synchronized = false;
  inbox_.take_all(and_close, [&, stamp = next_stamp_++](Job& job) {
    job.stamp = stamp;
    any_synchronized |= is_synchronized(job);
    batch.push_front(static_cast<Mail&>(job));
  });
  if (!any_synchronized) return queued_.append(batch);
  while (Mail* mail = batch.pop_front()) {
    mail->stamp = next_stamp_++;
    (is_synchronized(*mail) ? holding_ : queued_).push_back(*mail);
  }
}

Mail* Mailbox::take_next(Selection& selection, std::uint64_t before_stamp) noexcept {
  List<Mail>* list = released_.empty() ? &holding_ : &released_;
  Mail* mail = list->front();
  if (Mail* queued = first_queued(selection);
      queued != nullptr && (mail == nullptr || queued->stamp < mail->stamp)) {
    list = &queued_;
    mail = queued;
  }
  if (mail == nullptr || mail->stamp >= before_stamp) return nullptr;
  list->remove(*mail);
  if (list == &queued_) selection.removals_seen = ++removals_;
  return mail;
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
