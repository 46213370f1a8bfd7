/* Survives the faults that reading a damaged memory map causes. Outside a guarded call, a fault
 * does what it always did. */
#pragma once

/* False if the call faulted. It is then abandoned where it stood, so it must hold no lock that
 * others need. */
bool guard_call(void (*call)(void *), void *argument);

/* Abandons the guarded call that this thread is in, if any. */
void guard_abandon();
