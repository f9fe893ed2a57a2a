#pragma once

namespace berth::lab {

// A loopback port that is free now, and that this process has not been given before.
int FreePort();

bool IsListening(int port);

}  // namespace berth::lab
