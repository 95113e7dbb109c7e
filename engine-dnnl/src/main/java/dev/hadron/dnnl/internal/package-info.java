/** CPU fast paths on oneDNN. The engine finds them by itself; nothing here is for users. */
@NullMarked
package dev.hadron.dnnl.internal;

import org.jspecify.annotations.NullMarked;
