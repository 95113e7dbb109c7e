/** Records what the engine runs, as a trace that Perfetto and Chrome's DevTools open. */
@NullMarked
package dev.hadron.profiler;

import org.jspecify.annotations.NullMarked;
