//! What `sample` reads, and what it and `points` write.

use std::fs;
use std::process::Command;

use npyz::WriterBuilder;

use crate::files::read_npy;
use crate::run::*;

const AT: &str = "sample perlin --at 1.5,-2.25 --at 1000000000000.125,3";

#[test]
fn a_csv_as_people_save_it_gives_what_at_does() {
    let want = run(AT).ok().out;
    for text in [
        "1.5,-2.25\n1000000000000.125,3",
        "\u{feff}X,Y\r\n1.5,-2.25\r\n1000000000000.125,3\r\n,\r\n\r\n",
        "name;y;x\r\"a;\"\"b\"\"\";-2,25;1,5\r=1+1;3;1000000000000,125\r",
        "\"x\",\"y\",\"note\"\n\"1.5\", -2.25 ,\"two\nlines\"\n1000000000000.125,3,\n",
        "x\ty\n1.5\t-2.25\n1000000000000.125\t3\n",
        "  1.5e0   -2.25\n1000000000000.125 3\n",
    ] {
        assert_eq!(run_among(&[("a.csv", text)], "sample perlin --points a.csv").ok().out, want, "{text}");
    }
    let ran = run_among(&[("a.csv", "1.5,-2.25\n1000000000000.125,3")], "list");
    let input = fs::File::open(ran.path("a.csv")).unwrap();
    assert_eq!(tool(Command::new(BINARY).args(["sample", "perlin", "--points", "-"]).stdin(input)), want);
    assert_eq!(
        run_among(&[("a.csv", "x,y\n")], "sample perlin --points a.csv --format json").json(),
        serde_json::json!([])
    );
}

#[test]
fn a_bad_csv_is_refused_by_line_and_is_never_replaced() {
    for (text, says) in [
        ("1,2\n3,four", "line 2: y must be a number"),
        ("1,2\n3,4,5", "line 2 has 3 columns"),
        ("1,2\n3", "line 2: y"),
        ("1,2\nnan,2", "x must be a number"),
        ("1,2,3,4", "a header that names x and y"),
        ("east,north\n1,2", "must name x and y"),
        ("1.234;5\n2,5;6", "thousands"),
        ("x,y\n\"1,234\",5", "must be a number"),
        ("x\0,\0y\0", "UTF-8"),
    ] {
        run_among(&[("a.csv", text)], "sample perlin --points a.csv").refused(says);
    }
    let ran = run_among(&[("a.csv", "1,2")], "sample perlin --points a.csv -o a.csv");
    assert!(ran.code == 2 && ran.read("a.csv") == b"1,2");
}

#[test]
fn an_npy_comes_in_either_order_and_goes_out_as_values() {
    let ran = run(AT).ok();
    let want: Vec<f32> = ran.out.lines().map(|line| line.parse().unwrap()).collect();
    for (name, order, values) in [
        ("c", npyz::Order::C, [1.5, -2.25, 1e12 + 0.125, 3.0]),
        ("f", npyz::Order::Fortran, [1.5, 1e12 + 0.125, -2.25, 3.0]),
    ] {
        let options = npyz::WriteOptions::<f64>::new().default_dtype().shape(&[2, 2]).order(order);
        let mut writer =
            options.writer(fs::File::create(ran.path(&format!("{name}.npy"))).unwrap()).begin_nd().unwrap();
        writer.extend(values).and_then(|()| writer.finish()).unwrap();
    }
    let ran = ran.then("sample perlin --points c.npy -o a.npy").ok().then("sample perlin --points f.npy -o b.npy").ok();
    assert_eq!(
        [read_npy(&ran.path("a.npy")), read_npy(&ran.path("b.npy"))],
        [(vec![2], want.clone()), (vec![2], want)]
    );
}

#[test]
fn each_format_has_each_map_that_is_asked_for() {
    let line = "points world --node trees --box 4,1,5,2 --map height,normal --map biome.forest";
    let ran = run(line).ok();
    let rows: Vec<Vec<_>> = ran.out.lines().map(|line| line.split(',').map(str::to_owned).collect()).collect();
    assert_eq!(rows[0], ["id", "x", "y", "height", "normal.x", "normal.y", "normal.z", "biome_forest"]);
    assert!(
        rows.len() > 20
            && rows[1..]
                .iter()
                .all(|row| row[3].parse::<f64>().unwrap() > 0.16 && row[6].parse::<f64>().unwrap() > 0.87)
    );

    fs::write(ran.path("trees.csv"), &ran.out).unwrap();
    let ran = ran.then("sample world --points trees.csv --map height").ok();
    assert!(ran.out.lines().eq(rows[1..].iter().map(|row| &row[3])));
    let ran = ran.then(&format!("{line} -o a.npy")).ok();
    let bytes = ran.read("a.npy");
    let records = npyz::NpyFile::new(&bytes[..]).unwrap();
    assert!(records.shape() == [rows.len() as u64 - 1] && records.dtype().num_bytes() == Some(44));
    assert_eq!(bytes[bytes.len() - 44..][..8], rows[rows.len() - 1][0].parse::<u64>().unwrap().to_le_bytes());
    let json = ran.then(&format!("{line} --format json")).json();
    assert!(json[0]["id"] == rows[1][0] && json[0]["normal"][2] == rows[1][6].parse::<f64>().unwrap());

    assert_eq!(run("sample world --at 1,2 --map all").ok().out.split(' ').count(), 13);
    run("points world --box 0,0,1,1").refused("trees, rocks");
    run("points perlin --box 0,0,1,1").refused("no node of type");
    run("sample world --at 0,0 --map height,height --format csv").refused("two columns");
}
