/** MXNet's {@code .params} files. */
@NullMarked
package dev.hadron.internal.format;

import org.jspecify.annotations.NullMarked;
