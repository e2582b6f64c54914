#pragma once

// Checks graft's own invariants; a user's mistake is a Result. Define it first to replace it.
#ifndef GRAFT_ASSERT
#include <cassert>
#define GRAFT_ASSERT(condition, message) assert((condition) && (message))
#endif
