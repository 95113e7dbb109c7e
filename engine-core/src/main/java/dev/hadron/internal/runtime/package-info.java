/** The one executor, the devices that it runs on, and copies to and from them. */
@NullMarked
package dev.hadron.internal.runtime;

import org.jspecify.annotations.NullMarked;
