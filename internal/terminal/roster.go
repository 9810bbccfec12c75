package terminal

import (
	"maps"
	"slices"
	"sync"
)

// A Roster follows a folder's terminals: those that it finds at the start, and
// those that it starts. Any goroutine may call its methods.
type Roster struct {
	Folder
	changed func()

	mu        sync.Mutex
	infos     map[string]Info
	followers map[string]*follower
}

// NewRoster calls changed after each change, until it is released.
func NewRoster(folder Folder, changed func()) *Roster {
	r := &Roster{Folder: folder, changed: changed, infos: map[string]Info{}, followers: map[string]*follower{}}
	var finding sync.WaitGroup
	for _, id := range folder.IDs() {
		finding.Go(func() { _ = r.add(id) }) // a killed holder's socket leads nowhere
	}
	finding.Wait()
	return r
}

func (r *Roster) add(id string) error {
	info, follower, err := r.follow(id)
	if err != nil {
		return err
	}
	r.change(func() { r.infos[id], r.followers[id] = info, follower })
	go func() {
		defer follower.Close()
		defer r.forget(id)
		for info, err := follower.Next(); err == nil; info, err = follower.Next() {
			r.change(func() {
				if r.followers[id] != nil {
					r.infos[id] = info
				}
			})
		}
	}()
	return nil
}

func (r *Roster) forget(id string) {
	r.change(func() {
		delete(r.infos, id)
		delete(r.followers, id)
	})
}

func (r *Roster) change(edit func()) {
	r.mu.Lock()
	edit()
	r.mu.Unlock()
	r.changed()
}

// Start is [Folder.Start]. When it returns, the terminal is listed.
func (r *Roster) Start(spec Spec) (string, error) {
	id, err := r.Folder.Start(spec)
	if err != nil {
		return "", err
	}
	return id, r.add(id)
}

// Close is [Folder.Close]. When it returns, the terminal is not listed.
func (r *Roster) Close(id string) error {
	err := r.Folder.Close(id)
	if err == nil {
		r.forget(id)
	}
	return err
}

// List is [Folder.List], and asks no holder.
func (r *Roster) List() []Info {
	r.mu.Lock()
	defer r.mu.Unlock()
	list := slices.AppendSeq([]Info{}, maps.Values(r.infos))
	slices.SortFunc(list, byAge)
	return list
}

// Get returns one of the list.
func (r *Roster) Get(id string) (info Info, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	info, found = r.infos[id]
	return info, found
}

// Release stops following. The terminals go on.
func (r *Roster) Release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, follower := range r.followers {
		follower.Close()
	}
}
