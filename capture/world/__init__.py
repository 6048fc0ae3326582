"""The synthetic world: a scene, a head that carries a rig through it, and a renderer."""
