// All of the command that differs by operating system.
#pragma once

#include <string>

namespace ui {

// 128 bits that nobody can guess, in hexadecimal.
std::string random_name();

// Makes a folder that only this user may enter, with its parents. It may exist already.
void make_private_folder(const std::string& path);

// Lets a server take its port again at once after it ends, but never share it.
void allow_rebinding(int socket);

// Keeps Ctrl-C and SIGTERM for `wait_for_interrupt`. Call it before any thread starts.
void hold_interrupts();
// After it returns, another one ends the process at once.
void wait_for_interrupt();

}  // namespace ui
