mod data;
pub(crate) mod fixtures;
mod numbers;
mod views;
mod workbook;
