//! Data tables, as designers and their spreadsheets save them.

use callboard::{Table, prelude::*};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    LongSword,
    Potion(u8),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Item {
    name: String,
    kind: Kind,
    max_price: u32,
    weight: f32,
    #[serde(default)]
    rare: bool,
    tags: Vec<String>,
    reload: Option<Time>,
}

const RON: &str = r#"{
    "sword": (name: "Épée, \"old\"", kind: LongSword, max_price: 1200, weight: 2.5, rare: true, tags: ["iron", "sharp"], reload: 0.25),
    "007": (name: "", kind: Potion(3), max_price: 8, weight: -0.125, tags: []),
}"#;
const CSV: &str = "\
id,name,kind,max_price,weight,rare,tags,reload
sword,\"Épée, \"\"old\"\"\",LongSword,1200,2.5,true,iron|sharp,0.25
007,,Potion(3),8,-0.125,,,
";

fn read(path: &str, bytes: impl Into<Vec<u8>>) -> Result<Vec<(String, Item)>, String> {
    let table = Source::from_bytes(path, bytes.into()).and_then(|file| Table::<Item>::read(&file));
    Ok(table.map_err(|error| error.to_string())?.iter().map(|(id, row)| (id.into(), row.clone())).collect())
}

#[test]
fn a_csv_file_gives_the_same_rows_however_a_spreadsheet_saved_it() {
    let expected = read("a.ron", RON).unwrap();
    assert_eq!((expected[0].1.reload, expected[1].1.weight), (Some(secs(0.25)), -0.125));
    let german = "sep=;\r\nWeight;;;\r\n;;;\r\n;ID;Name;Kind;Max Price;Weight;Rare;Tags;Reload;# Notes;;\r\n\
        ;sword;\"Épée, \"\"old\"\"\";long sword;1.200,00;2,5;WAHR;iron, sharp;25 %;\"two\r\nlines\";;\r\n;;;\r\n\
        # Potions\r\n;007 ; ;Potion(3);8;\u{2212}1,25E-01;FALSCH\r\n\r\n";
    let tabs = "weight\tid\tname\tkind\tmax_price\trare\ttags\treload\tRemarks\n2.5\tsword\tÉpée, \"old\"\tLongSword\t1,200\tYes\t\
        [\"iron\", \"sharp\"]\t.25\tnew\n-0.125\t007\t\tPotion(3)\t+8";
    let wide: Vec<u8> = format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spaced = CSV.replace(",\"É", ", \"É").replace(",8,", ", 8 ,");
    let files =
        [CSV.into(), format!("\u{feff}{german}").into_bytes(), wide, CSV.replace('\n', "\r").into(), spaced.into()];
    for bytes in files {
        assert_eq!(read("a.CSV", bytes), Ok(expected.clone()));
    }
}

#[test]
fn a_list_in_ron_has_its_ids_in_the_first_field() {
    let list = r#"[Item(name: "a", kind: LongSword, max_price: 1, weight: 1, tags: []),
        (kind: LongSword, name: "b", max_price: 1, weight: 1, tags: [])]"#;
    assert!(read("a.ron", list).unwrap().iter().map(|(id, _)| id).eq(["a", "b"]));
}

#[test]
fn a_mistake_names_its_file_line_and_field() {
    let semicolons = "id;name;kind;max_price;weight;tags\na;;LongSword;1.200;3;\n";
    let cases = [
        (
            CSV.replace(",8,", ",8.5,"),
            "a.csv:3: max_price: expected a whole number from 0 to 4294967295, found \"8.5\"",
        ),
        (CSV.replace("\n007", "\n\n\n007").replace(",8,", ",,"), "a.csv:5: max_price: the cell is empty"),
        (CSV.replace("2.5", "#N/A"), "a.csv:2: weight: expected a number, found \"#N/A\""),
        (CSV.replace("2.5", "1e300"), "a.csv:2: weight: \"1e300\" is too large"),
        (
            CSV.replace("LongSword", "LongSwrod"),
            "a.csv:2: kind: unknown variant `LongSwrod`; did you mean `LongSword`?",
        ),
        (CSV.replace("true", "maybe"), "a.csv:2: rare: expected true or false"),
        (CSV.replace("weight", "wieght"), "a.csv:1: unknown column `wieght`; did you mean `weight`?"),
        (CSV.replace("weight", "#weight"), "a.csv:2: the table has no column `weight`"),
        (CSV.replace("rare", "Weight"), "a.csv:1: the column `Weight` is there twice"),
        (CSV.replace("007", "sword"), "a.csv:3: id: an earlier row has the id `sword` too"),
        (CSV.replace("007", ""), "a.csv:3: id: this row has no id"),
        (CSV.replace(",0.25", ",0,25"), "a.csv:2: \"25\" is in a column with no name"),
        (CSV.replace("007,", "007,\"Big"), "a.csv:3: a quote that opens in this row is never closed"),
        (semicolons.into(), "a.csv:2: max_price: \"1.200\" could be 1.200 or 1200"),
        (String::new(), "a.csv:1: the table needs a header"),
    ];
    for (text, expected) in cases {
        let error = read("a.csv", text).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
    let error = read("a.ron", RON.replace("8,", "-8,")).unwrap_err();
    assert!(error.starts_with("a.ron:3:") && error.contains(": 007.max_price: "), "{error}");
    assert!(read("a.csv", b"id,name\na,caf\xe9").unwrap_err().starts_with("a.csv:2: the file is not UTF-8"));
    assert!(read("a.csv", vec![b' '; (16 << 20) + 1]).unwrap_err().contains("16 MiB"));
}

fn app_with(path: &str, text: &str) -> AppBuilder {
    let mut app = App::builder();
    app.table_file::<Item>(Source::new(path, text.to_owned()));
    app
}

#[test]
fn the_rows_are_in_the_fingerprint_and_their_spelling_is_not() {
    let fingerprint = |path, text: &str| app_with(path, text).build().unwrap().fingerprint().clone();
    assert_eq!(fingerprint("items.csv", CSV), fingerprint("elsewhere/items.ron", RON));
    let dearer = fingerprint("items.csv", &CSV.replace("1200", "1300"));
    assert_eq!(dearer.differences(&fingerprint("items.csv", CSV)), ["the table `items` of `Item`"]);
}

#[test]
fn a_hook_reads_rows_and_a_prefab_that_names_a_missing_one_fails_the_build() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Loot(String);
    impl Controller for Loot {
        fn describe(this: &mut Describe<Self>) {
            this.check(|loot, content| {
                content.field("0", Table::<Item>::of(content).map_err(Error::from).and_then(|it| Ok(it.get(&loot.0)?)));
            });
        }
    }
    let mut app = app_with("items.csv", CSV);
    let world = World::new(&app.controller::<Loot>("Loot").build().unwrap(), 0);
    assert_eq!(world.table::<Item>().unwrap().get("sword").unwrap().max_price, 1200);
    assert!(world.table::<Kind>().unwrap_err().to_string().contains("there is no table of"));
    let error = app.prefab("chest", Prefab::new().with(Loot("swrod".into()))).build().unwrap_err().to_string();
    assert!(error.ends_with("unknown row `swrod`; did you mean `sword`?"), "{error}");
    let twice = app_with("a.csv", CSV).table_file::<Item>(Source::new("b.csv", CSV)).build().unwrap_err();
    assert!(twice.to_string().starts_with("b.csv: a.csv is the table of"), "{twice}");
}

#[test]
fn a_stray_quote_swallows_no_row() {
    let header = "id,name,kind,max_price,weight,tags\n";
    let error = read("a.csv", format!("{header}a,\"Big,LongSword,1,2,\nb,\"Small\",LongSword,3,4,\n")).unwrap_err();
    assert!(error.starts_with("a.csv:2: a quote that opens in this row does not end with its cell"), "{error}");
    let rows = read("a.csv", format!("{header}a,\t\"Big, old\" ,LongSword,1,2,\nb,9\" nail,LongSword,3,4,\n")).unwrap();
    assert!(rows.iter().map(|(_, item)| &item.name).eq(["Big, old", "9\" nail"]));
}

#[test]
fn a_decimal_comma_never_splits_a_number_of_a_list() {
    #[derive(Serialize, Deserialize)]
    struct Wave {
        speed: f32,
        delays: Vec<f32>,
        at: (f32, f32),
    }
    let read = |row: &str| {
        let table = Table::<Wave>::read(&Source::new("a.csv", format!("id;speed;delays;at\na;{row}")));
        let table = table.map_err(|error| error.to_string())?;
        Ok::<_, String>(table.get("a").map(|wave| (wave.delays.clone(), wave.at)).unwrap())
    };
    assert_eq!(read("0,5;1,5, 2,5, 3;0,5, 2"), Ok((vec![1.5, 2.5, 3.0], (0.5, 2.0))));
    assert_eq!(read("0,5;1.200;1, 2"), Ok((vec![1200.0], (1.0, 2.0))));
    assert_eq!(read("0.5;1,5;1,2"), Ok((vec![1.0, 5.0], (1.0, 2.0))));
    assert_eq!(read("1;1,5|;1,2"), Ok((vec![1.5], (1.0, 2.0))));
    assert!(read("1;1,5;1,2").unwrap_err().contains("delays: a comma in \"1,5\" could be a decimal mark"));
    assert!(read("0,5;;1,2").unwrap_err().contains("at: expected 2 values"));
}
