#pragma once

#include "journal/sink.h"
#include "scheduler/framework/decision.h"

// Tells the journal what the scheduler has done.
namespace berth::scheduler {

journal::Entry EntryAbout(const api::Pod& pod, std::string event, std::string node,
                          std::string message);

void RecordInJournal(const Bind& bind, journal::Sink& sink);
void RecordInJournal(const Preempt& preemption, journal::Sink& sink);
void RecordInJournal(const ReportUnscheduled& report, journal::Sink& sink);

}  // namespace berth::scheduler
