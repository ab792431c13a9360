package upstreamcode

import (
	"errors"
	"os"
	"path/filepath"
	"time"
)

// keptFor is how long a file of the cache lasts, so that those of deleted workspaces do not pile up.
const keptFor = 30 * 24 * time.Hour

// Cache keeps one scan for each workspace, and is safe for concurrent use. It may lose or damage what it is given:
// the cost is another download.
type Cache interface {
	// Load returns nil if it has nothing.
	Load(workspaceID string) []byte
	Store(workspaceID string, content []byte)
}

// OpenCache returns the cache of an organization under dir, or under weir in the user's cache directory if dir is empty.
// It returns nil, which is no cache, where it cannot make its folder.
func OpenCache(dir, address, org string) Cache {
	if dir == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return nil
		}
		dir = filepath.Join(home, "weir")
	}
	dir = filepath.Join(dir, "scans", fileName(address+"/"+org))
	if os.MkdirAll(dir, 0o700) != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	return folder(dir)
}

// fileName is safe on every system, whatever the server calls a thing.
func fileName(key string) string { return checksum([]byte(key))[:32] }

// folder has a file for each workspace, written as soon as it is scanned, so that an interrupted command keeps its work.
type folder string

func (f folder) Load(workspaceID string) []byte {
	content, _ := os.ReadFile(filepath.Join(string(f), fileName(workspaceID)))
	return content
}

// Store renames a whole file into place, as two commands may run at once.
func (f folder) Store(workspaceID string, content []byte) {
	file, err := os.CreateTemp(string(f), "new-")
	if err != nil {
		return
	}
	_, err = file.Write(content)
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), filepath.Join(string(f), fileName(workspaceID))) != nil {
		_ = os.Remove(file.Name())
	}
}
