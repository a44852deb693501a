/* The host's files and console, through ARM's semihosting. */

#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { ToRead = 1, ToWrite = 5 } FileMode;

/* Returns -1 if it cannot. */
int openFile(const char *name, FileMode mode);
/* Each says whether it moved all the bytes. */
bool readFile(int file, void *to, size_t bytes);
bool writeFile(int file, const void *from, size_t bytes);
void printLine(const char *text);
