//! The game engines that files and shaders can be made for.

use crate::names::named_enum;

named_enum! {
    /// A game engine, for its conventions.
    #[non_exhaustive]
    pub enum Engine as "engine" {
        /// Unreal Engine 5.
        Unreal = "unreal",
        /// Unity.
        Unity = "unity",
        /// Godot 4, with Terrain3D for terrain.
        Godot = "godot",
        /// three.js.
        Three = "three",
    }
}
