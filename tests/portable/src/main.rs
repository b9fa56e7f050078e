//! Prints the digest of every case.

fn main() {
    println!("{}", portable::digest(1));
}
