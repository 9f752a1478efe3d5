// Checks a log's heads and proofs with the Go project's verifier, which shares no code with ours.
// Reads the evidence as JSON on stdin, and prints how many proofs it accepted.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type proof struct {
	At, Size int64 // At is a seq, or the size of the older tree.
	Hashes   []tlog.Hash
}

type evidence struct {
	Key                    string
	Heads, Lines           []string
	Inclusion, Consistency []proof
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// An erased line states its leaf, and is believed if the log_erased that it names lists it.
func leafOf(lines []string, seq int64) tlog.Hash {
	var event struct {
		Erased *struct {
			Leaf tlog.Hash
			By   int64
		}
	}
	check(json.Unmarshal([]byte(lines[seq-1]), &event))
	hash := tlog.RecordHash([]byte(lines[seq-1]))
	if event.Erased == nil {
		return hash
	}
	var binder struct {
		Type string
		Data struct{ Lines []json.RawMessage }
	}
	check(json.Unmarshal([]byte(lines[event.Erased.By-1]), &binder))
	for _, pair := range binder.Data.Lines {
		if binder.Type == "log_erased" && string(pair) == fmt.Sprintf(`[%d,"%v"]`, seq, hash) {
			return event.Erased.Leaf
		}
	}
	log.Fatalf("the erased line %d is not bound", seq)
	return hash
}

func main() {
	var given evidence
	check(json.NewDecoder(os.Stdin).Decode(&given))
	verifiers := note.VerifierList(must(note.NewVerifier(given.Key)))
	roots := map[int64]tlog.Hash{}
	for _, head := range given.Heads {
		lines := strings.Split(must(note.Open([]byte(head), verifiers)).Text, "\n")
		roots[must(strconv.ParseInt(lines[1], 10, 64))] = must(tlog.ParseHash(lines[2]))
	}
	for _, p := range given.Inclusion {
		check(tlog.CheckRecord(p.Hashes, p.Size, roots[p.Size], p.At-1, leafOf(given.Lines, p.At)))
	}
	for _, p := range given.Consistency {
		check(tlog.CheckTree(p.Hashes, p.Size, roots[p.Size], p.At, roots[p.At]))
	}
	fmt.Println(len(given.Inclusion) + len(given.Consistency))
}
