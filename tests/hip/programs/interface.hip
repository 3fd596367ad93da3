// Runs the cases that are named, or all.
#include "devices.h"
#include "launches.h"
#include "memory.h"
#include "textures.h"

int main(int count, char** names) {
  for (const Case& each : cases)
    for (int index = count > 1; index < count; index++)
      if (count == 1 || !strcmp(names[index], each.name)) each.run(), printf("ran %s\n", each.name);
  return failures;
}
