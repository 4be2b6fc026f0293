"""Evidence cannot be made without this object, and an import contract lets only the kernel have it."""

SEAL = object()
