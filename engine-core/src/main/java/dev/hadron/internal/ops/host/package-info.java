/** Arrays' elements on the Java side: Java arrays, text and files. */
@NullMarked
package dev.hadron.internal.ops.host;

import org.jspecify.annotations.NullMarked;
