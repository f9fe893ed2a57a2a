#include "berth.h"

int main(int argc, char** argv) { return berth::Main(argc, argv); }
