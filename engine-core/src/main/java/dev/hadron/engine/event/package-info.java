/** What the engine tells listeners: tasks, operators, API calls and allocations. */
@NullMarked
package dev.hadron.engine.event;

import org.jspecify.annotations.NullMarked;
