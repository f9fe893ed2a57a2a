#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "journal/database.h"

// The file's format. Failures go to the database's status.
namespace berth::journal {

// Script N takes a file from version N to N + 1, and an empty file is version 0.
using Migrations = std::vector<std::string>;
const Migrations& ReleasedMigrations();

// Accepts only a journal of the present version.
void CheckReadable(Database& database);

// Brings a copy of an older journal up to date, in memory, so the file stays as it is.
void MakeReadable(Database& database);

// Makes a journal of an empty file, and brings an older one up to date, wholly or not at all.
// Writes nothing to a file that is damaged, newer or another program's.
void MakeWritable(Database& database, const std::filesystem::path& path,
                  const Migrations& migrations = ReleasedMigrations());

}  // namespace berth::journal
