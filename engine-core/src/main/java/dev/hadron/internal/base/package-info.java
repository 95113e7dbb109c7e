/** Small tools that every layer uses: settings, reference counts, caches and call sites. */
@NullMarked
package dev.hadron.internal.base;

import org.jspecify.annotations.NullMarked;
