#pragma once

#include "api/pod.h"
#include "api/resources.h"
#include "scheduler/ledger/amounts.h"

namespace berth::scheduler {

// A slot's size has its bandwidth among its resources, and a pod's spec has it apart.

// The spec of a pod that would fill a slot of this size exactly, and is otherwise like `pod`.
api::Pod::Spec PodOfSize(const api::Resources& size, api::Pod::Spec pod = {});

api::Resources SizeOf(const api::Pod::Spec& pod);

// Those of the amounts that a pod can request.
api::Resources RequestsOf(const Amounts& amounts, const ResourceNames& names);

}  // namespace berth::scheduler
